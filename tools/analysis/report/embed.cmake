# cmake -DPAGE=DIRECTORY -DNAME=NAME -DOUTPUT=FILE.c -P embed.cmake
# Puts the styles and the scripts into index.html, and writes what comes before and after the data as the C arrays
# NAME_head and NAME_tail.

cmake_minimum_required(VERSION 3.18)

# A page that is one file cannot import modules, so they are joined into one, each after those it imports.
# Their top-level names must therefore differ.
set(script "")
set(joined "")
function(join_module path)
    list(APPEND joined ${path})
    file(READ ${path} text)
    get_filename_component(directory ${path} DIRECTORY)
    string(REGEX MATCHALL "\nimport {[^}]*} from \"[^\"]*" imports "${text}")
    foreach(import IN LISTS imports)
        string(REGEX REPLACE "^[^\"]*\"" "" import "${import}")
        get_filename_component(import "${import}" ABSOLUTE BASE_DIR ${directory})
        if(NOT import IN_LIST joined)
            join_module(${import})
        endif()
    endforeach()
    string(REGEX REPLACE "\nimport {[^}]*} from [^\n]*" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    set(script "${script}${text}\n" PARENT_SCOPE)
    set(joined ${joined} PARENT_SCOPE)
endfunction()

function(append_array name text)
    string(HEX "${text}" digits)
    string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
    file(APPEND ${OUTPUT} "const unsigned char ${name}[] = {\n${bytes}0};\n")
endfunction()

join_module(${PAGE}/main.js)
file(READ ${PAGE}/index.html page)
string(REGEX MATCHALL "<link rel=\"stylesheet\" href=\"[^\"]*\">" links "${page}")
foreach(link IN LISTS links)
    string(REGEX REPLACE ".*href=\"([^\"]*).*" "\\1" sheet "${link}")
    file(READ ${PAGE}/${sheet} style)
    string(REPLACE "${link}" "<style>\n${style}</style>" page "${page}")
endforeach()
string(REPLACE " src=\"main.js\">" ">\n${script}" page "${page}")

set(marker "\"the run's data\"")
string(FIND "${page}" "${marker}" position)
string(SUBSTRING "${page}" 0 ${position} head)
string(LENGTH "${head}${marker}" position)
string(SUBSTRING "${page}" ${position} -1 tail)
file(WRITE ${OUTPUT} "/* Generated from tools/analysis/${NAME}/page; see tools/analysis/report/page.h. */\n")
append_array(${NAME}_head "${head}")
append_array(${NAME}_tail "${tail}")
