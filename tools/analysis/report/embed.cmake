# cmake -DPAGE=DIRECTORY -DOUTPUT=FILE.c -P embed.cmake
# Puts the styles and the scripts into index.html, and writes what comes before and after the data as C arrays.

cmake_minimum_required(VERSION 3.18)

# A page that is one file cannot import modules, so they are joined into one, each after those it imports.
# Their top-level names must therefore differ.
set(script "")
set(joined "")
function(join_module name)
    list(APPEND joined ${name})
    file(READ ${PAGE}/${name} text)
    string(REGEX MATCHALL "} from \"\\./[a-z-]+\\.js" imports "${text}")
    foreach(import IN LISTS imports)
        get_filename_component(import "${import}" NAME)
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

join_module(main.js)
file(READ ${PAGE}/style.css style)
file(READ ${PAGE}/index.html page)
string(REPLACE "<link rel=\"stylesheet\" href=\"style.css\">" "<style>\n${style}</style>" page "${page}")
string(REPLACE " src=\"main.js\">" ">\n${script}" page "${page}")

set(marker "\"the run's data\"")
string(FIND "${page}" "${marker}" position)
string(SUBSTRING "${page}" 0 ${position} head)
string(LENGTH "${head}${marker}" position)
string(SUBSTRING "${page}" ${position} -1 tail)
file(WRITE ${OUTPUT} "/* Generated from tools/analysis/report/page; see tools/analysis/report/page.h. */\n")
append_array(page_head "${head}")
append_array(page_tail "${tail}")
