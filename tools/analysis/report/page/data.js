// The data that `dumpi report` puts in the page. Times are nanoseconds. Any text may quote the trace.

/**
 * @typedef {object} Report
 * @property {Run} run
 * @property {Placement} placement
 * @property {Profile} profile
 * @property {CallTree} [tree] if there are call paths
 * @property {Iterations} [iterations] if the run repeats
 * @property {Matrix[]} matrices point to point first
 * @property {Waits} [waits] a profile has neither this nor a timeline
 * @property {TimelineData} [timeline]
 * @property {WaitLog} [wait_log]
 * @property {Balance} [balance] of the whole run, if it has totals
 * @property {Series} [series] likewise
 * @property {boolean} damaged
 * @property {boolean} with_source
 */

/** @typedef {[number, number, number]} Moment a rank, and from when to when in the timeline */

/**
 * @typedef {object} Excerpt
 * @property {string} file
 * @property {number} after the line of the call after which the finding's stretch begins, or 0
 * @property {number} before likewise, before which it ends
 * @property {string} [fault] why there are no lines
 * @property {boolean} [changed] since the run
 * @property {number} [first] the number of the first line
 * @property {string[]} [lines]
 *
 * @typedef {{text: string, worst?: Moment, source?: Excerpt[]}} Finding
 * @typedef {{findings: Finding[], caveats: string[]}} Remarks
 */

/**
 * @typedef {object} Run
 * @property {string} title
 * @property {string} trace
 * @property {string} path the same from any directory
 * @property {string} user
 * @property {string} started
 * @property {string} version
 * @property {number} size the ranks of the job
 * @property {number} ranks those that were read
 * @property {number} bytes
 * @property {string} [missing]
 * @property {Record<string, string>} selection the values of the selecting options, by name
 * @property {{heading: string, count: number, lines: {text: string, ranks?: string}[]}[]} topics
 */

/**
 * @typedef {object} Host
 * @property {string} name
 * @property {string} ranks
 * @property {string} [cores]
 * @property {string} [packages]
 * @property {string} [numa]
 * @property {string} [unbound]
 * @property {{rank: number, cores?: string}[]} [seats]
 *
 * @typedef {object} Placement
 * @property {number} host_count
 * @property {Host[]} hosts
 * @property {number} shared_count
 * @property {{host: string, ranks: string, cores: string}[]} shared
 */

/**
 * @typedef {object} ProfileLine
 * @property {string} [name]
 * @property {string} [call]
 * @property {number} [activity]
 * @property {number} count
 * @property {number} time_ns
 * @property {number} bytes_sent
 * @property {number} bytes_received
 * @property {number} bytes_read
 * @property {number} bytes_written
 * @property {number} min_ns
 * @property {number} mean_ns
 * @property {number} max_ns
 * @property {number} min_rank
 * @property {number} max_rank
 * @property {Moment} [worst] the longest call
 *
 * @typedef {{bits: number, count: number, bytes: number}} SizeClass the sizes that need this many bits
 *
 * @typedef {object} SampledFunction its times are on a CPU
 * @property {string} name
 * @property {string} [file] of its source, or else its program or library
 * @property {number} [line] the busiest
 * @property {number} time_ns
 * @property {number} worker_ns on threads that make no MPI calls
 * @property {number} min_ns
 * @property {number} max_ns
 * @property {number} max_rank
 *
 * @typedef {object} Processes
 * @property {boolean} hybrid
 * @property {number} min_threads that were busy in a rank
 * @property {number} max_threads
 * @property {number} wall_ns summed over the ranks
 * @property {number} cpu_ns
 * @property {number} peak_memory_bytes of any
 *
 * @typedef {object} CallSums of a run or a role
 * @property {number} thread_ns
 * @property {number} setup_ns
 * @property {Processes | null} process
 * @property {ProfileLine} all
 * @property {number} call_count
 * @property {ProfileLine[]} calls
 *
 * @typedef {CallSums & {ranks: string, name?: string, efficiency?: Efficiency, worst?: Moment}} Role
 *
 * @typedef {object} ProfileFigures
 * @property {boolean} timed
 * @property {number} run_ns
 * @property {number} threads
 * @property {number} unrecorded calls that were made and are not in the trace
 * @property {Role[]} roles if they differ
 * @property {{count: number, lines: ProfileLine[]}[]} groups by communicator, call site and region
 * @property {SizeClass[]} message_sizes
 * @property {SizeClass[]} collective_sizes
 * @property {SizeClass[]} transfer_sizes
 * @property {SizeClass[]} access_sizes
 * @property {number} file_user_count
 * @property {{rank: number, bytes_read: number, bytes_written: number}[]} file_users the heaviest first
 * @property {{name: string, inside: number, outside: number}[]} counters
 * @property {{count: number, ranks: number, time_ns: number, functions: SampledFunction[]}} [sampled]
 *
 * @typedef {Remarks & CallSums & ProfileFigures} Profile
 */

/**
 * A function on one path, with the sums of all that it calls.
 * @typedef {object} Frame
 * @property {number} name a position in `names`
 * @property {number} caller a position in `frames`
 * @property {number} [activity] of an MPI function
 * @property {number} count
 * @property {number} mpi_ns
 * @property {number} [outside_ns]
 * @property {number} [computing_ns] a part of that, in none of its callees
 * @property {number} [polling_ns] likewise, between its failed polls
 * @property {Moment} [longest_call]
 * @property {Moment} [longest_computing]
 *
 * @typedef {{frame_count: number, frames: Frame[], names: string[]}} CallTree the root is first
 */

/**
 * @typedef {{number: number, start_ns: number, time_ns: number}} Iteration numbers are from 1
 * @typedef {{first: number, count: number, time_ns: number, longest: Iteration}} IterationSpan some in a row
 *
 * @typedef {object} Iterations
 * @property {number} count
 * @property {number} rank on which they are counted
 * @property {number} usual_ns
 * @property {number} slow_count
 * @property {number} slow_period N if every Nth takes longer, or 0
 * @property {(Iteration & {cause?: string})[]} slow the slowest first
 * @property {IterationSpan[]} spans
 */

/**
 * @typedef {{messages: number, bytes: number}} Traffic
 *
 * @typedef {object} MatrixFigures
 * @property {string} name
 * @property {number} size
 * @property {number} pairs
 * @property {(Traffic & {name: string})[]} reaches
 * @property {(Traffic & {from: number, to: number})[]} heaviest by bytes
 * @property {(Traffic & {from: number, to: number})[]} busiest by messages
 * @property {number} block ranks along a cell's edge
 * @property {number} side cells in a row
 * @property {number[]} cells threes: sender * side + receiver, messages, bytes
 *
 * @typedef {Remarks & Traffic & MatrixFigures} Matrix
 */

/**
 * @typedef {{rank: number, last_rank?: number, thread?: number}} Owner a rank, a thread, or a run of ranks
 * @typedef {{rank: number, call?: string, activity?: number}} RankCall
 * @typedef {{kind: string, wait_ns: number, count: number, victims?: string, site?: string, worst?: Moment}} Cost
 * @typedef {RankCall & Cost & {delayed_in?: string, sampled?: string}} Cause
 * @typedef {RankCall & {compute_ns: number, mpi_ns: number}} Step
 * @typedef {{compute_ns: number, compute_cpu_ns?: number, mpi_ns: number, polling_ns: number}} RankSpans
 * @typedef {Owner & RankSpans & {waited_ns?: number, caused_ns?: number}} RankTimes totals lack the waits
 * @typedef {{load_balance: number, communication: number, parallel: number}} Efficiency
 *
 * @typedef {object} BalanceFigures
 * @property {number} run_ns
 * @property {Efficiency} [efficiency]
 * @property {Efficiency} [most_efficiency] if they are a range, whose other end `efficiency` is
 * @property {string} period what `run_ns` is of
 * @property {string} [verdict] of a job that did not finish
 * @property {boolean} descheduled if so, the efficiencies count CPU time
 * @property {boolean} lacks_cores for the ranks, or for their threads
 * @property {RankTimes[]} ranks
 *
 * @typedef {object} WaitsFigures
 * @property {number} wait_ns
 * @property {number} verdict_findings how many of the first findings tell how the job stopped
 * @property {number} cause_count
 * @property {Cause[]} causes
 * @property {{compute_ns: number, mpi_ns: number, step_count: number, steps: Step[]}} [path]
 *
 * @typedef {Remarks & BalanceFigures} Balance
 * @typedef {Balance & WaitsFigures} Waits
 */

/**
 * The lists have a sum over all ranks for each slice.
 * @typedef {object} Series
 * @property {number} start_ns
 * @property {number} slice_ns
 * @property {(Owner & {shares: string})[]} rows of each slice, the 63rds in MPI or polling in base 64, or "." for none
 * @property {number[]} thread_ns between the threads' first and last calls
 * @property {number[]} mpi_ns
 * @property {number[]} polling_ns
 * @property {number[]} calls
 * @property {number[]} bytes_sent
 */

/**
 * @typedef {{places: string[], steps: [number, number][]}} Paths a step is a place, and the step that called it or -1
 * @typedef {{call: string, kind: string, path?: number, site?: string}} LateCall
 *
 * @typedef {object} WaitLog
 * @property {number} [dropped_ns] the longest wait that is left out
 * @property {number[]} [waits] sevens: rank, thread, end, length, the late rank and thread, a position in `late_calls`
 * @property {LateCall[]} [late_calls]
 * @property {Paths} [paths]
 */

/**
 * @typedef {object} Caption
 * @property {string} call
 * @property {number} activity
 * @property {string} [args]
 * @property {string} [on] the name of its communicator, window or file
 * @property {number} [path] its innermost step
 * @property {string} [site] if there was no room for the path
 * @property {string} [error]
 * @property {boolean} [unfinished]
 * @property {number} [folded] how many folded calls the bar stands for; it is as long as they are together
 *
 * @typedef {object} RowCalls
 * @property {number} start_ns of its first call
 * @property {number} end_ns of its last
 * @property {number[]} calls threes: start since the previous start, duration, caption
 * @property {string[]} strips by activity, the time of the other calls: 63rds of each slice, in base 64
 *
 * @typedef {object} TimelineData
 * @property {number} start_ns
 * @property {number} end_ns
 * @property {number} [work_start_ns] the first return from MPI_Init
 * @property {number} [work_end_ns] the last entry into MPI_Finalize
 * @property {number} calls
 * @property {number} calls_kept
 * @property {number} messages
 * @property {number} threshold_ns shorter calls are only in the strips
 * @property {number} slices_start_ns
 * @property {number} slice_ns
 * @property {Caption[]} captions
 * @property {Paths} paths
 * @property {(Owner & RowCalls)[]} rows
 * @property {number[]} arrows sixes: the rows from and to, start, duration, bytes, tag
 * @property {number[]} undrawn_messages how many others were received in each slice
 * @property {{shortest_ns: number, names: string[], visits: number[]}} [regions] visits are fives: row, depth, start,
 *   duration, and the name or -1
 */

/** @returns {Report} */
export function readReport() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/**
 * Totals cover the whole run, and the waits only its single calls. Every report has one of the two.
 * @param {Report} report
 */
export function balanceOf({ balance, waits }) {
  return /** @type {Balance} */ (balance ?? waits);
}
