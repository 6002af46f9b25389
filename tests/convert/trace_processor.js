// node trace_processor.js DIRECTORY TRACE QUERY...: loads TRACE into the WebAssembly build of Perfetto's trace
// processor in DIRECTORY, and prints the one text that each QUERY selects.
import {readFileSync} from "node:fs";
import {join} from "node:path";
import {runInThisContext} from "node:vm";

const [directory, trace, ...queries] = process.argv.slice(2);
const APPEND = 1, FINISH = 2, QUERY = 3;

/** @param {number} value @returns {number[]} */
const varint = value => value < 128 ? [value] : [value % 128 + 128, ...varint(Math.floor(value / 128))];

/** @param {number} number @param {Uint8Array} bytes */
const field = (number, bytes) =>
    Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);

/** The first length-delimited field at this path, or nothing.
 * @param {Buffer} message @param {number[]} path @returns {Buffer} */
function find(message, path) {
    let at = 0;
    const next = () => {
        let value = 0;
        for (let scale = 1; ; scale *= 128) {
            value += (message[at] & 127) * scale;
            if (!(message[at++] & 128))
                return value;
        }
    };
    while (path.length && at < message.length) {
        const key = next(), value = next();
        if (key === path[0] * 8 + 2)
            return find(message.subarray(at, at + value), path.slice(1));
        at += key % 8 === 2 ? value : 0;
    }
    return path.length ? Buffer.alloc(0) : message;
}

// The bundle takes itself for a web worker, which fetches its code.
class FileRequest {
    response = Buffer.alloc(0);
    open() {}
    send() {
        this.response = readFileSync(join(directory, "trace_processor.wasm"));
    }
}
const worker = {location: {href: ""}, onmessage: (/** @type {object} */ message) => message};
Object.assign(globalThis, {self: worker, importScripts() {}, XMLHttpRequest: FileRequest});
runInThisContext(readFileSync(join(directory, "engine_bundle.js"), "utf8"));

/** @type {Uint8Array[]} */
const replies = [];
const port = {
    onmessage: (/** @type {object} */ message) => message,
    postMessage: (/** @type {Uint8Array} */ bytes) => replies.push(bytes),
};
let requests = 0;

/** @param {number} method @param {Uint8Array} argument */
function ask(method, argument) {
    port.onmessage({data: field(1, Buffer.concat([Buffer.from([8, ...varint(requests++), 16, method]), argument]))});
    return Buffer.concat(replies.splice(0));
}

// Once the engine's own promises are settled.
setTimeout(() => {
    worker.onmessage({data: port});
    ask(APPEND, field(101, readFileSync(trace)));
    ask(FINISH, Buffer.alloc(0));
    for (const query of queries) {
        const result = find(ask(QUERY, field(103, field(1, Buffer.from(query)))), [1, 203]);
        console.log(String(find(result, [2])) || String(find(result, [3, 5])).replace("\0", ""));
    }
});
