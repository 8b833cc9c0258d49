// Threads, tasks, locks and timers.

import type { PythonApi, PythonRows, Runs } from './types.js';

export const FUTURE = 'concurrent.futures.Future()';

const inThread = (runs: Runs): PythonApi => ({ runs: { ...runs, thread: true }, limits: { default: 32 } });
const LOOP = 'asyncio.Loop()';
const POOL = 'concurrent.futures.ThreadPoolExecutor()';

export const concurrency: PythonRows = {
  '{asyncio.to_thread,anyio.to_thread.run_sync,{starlette,fastapi}.concurrency.run_in_threadpool,trio.to_thread.run_sync}':
    inThread({ at: 0, name: 'func' }),
  '{asgiref.sync.sync_to_async,asyncer.asyncify}': inThread({ at: 0, takes: 'later' }),
  'asyncio.{get_event_loop,get_running_loop,new_event_loop}': { returns: LOOP },
  [`${LOOP}.run_in_executor`]: inThread({ at: 1 }),
  [`${LOOP}.call_soon{,_threadsafe}`]: { runs: { at: 0 }, callbacks: 'later' },
  [`${LOOP}.call_{later,at}`]: { runs: { at: 1 }, callbacks: 'later' },
  [`${LOOP}.time`]: { clock: true, givesText: true },
  [`${LOOP}.getaddrinfo`]: { passes: 'address' },
  'concurrent.futures.ProcessPoolExecutor': { is: 'concurrent.futures.ThreadPoolExecutor' },
  [POOL]: { isPool: true },
  [`${POOL}.submit`]: inThread({ at: 0, waits: true }),
  [`${POOL}.map`]: inThread({ at: 0, takes: 'items' }),
  [`${FUTURE}.result`]: { isLazy: true },
  '{threading.Thread,multiprocessing.Process}': {
    ...inThread({ at: 1, name: 'target', takes: 'options' }),
    callbacks: 'later',
  },
  '{queue.{,Lifo,Priority,Simple}Queue().{get,join},threading.{Event,Condition,Barrier}().wait,concurrent.futures.wait,select.select,builtins.input}':
    { mayWait: true },
  'threading.Timer': { ...inThread({ at: 1, name: 'function', takes: 'options' }), callbacks: 'later' },
  'anyio.run': { runs: { at: 0 } },
  'anyio.create_task_group().start_soon': { runs: { at: 0 }, combines: true },
  [`{asyncio.{run,create_task,ensure_future,shield,TaskGroup().create_task},${LOOP}.{run_until_complete,create_task},concurrent.futures.as_completed}`]:
    { returnsArgument: 0 },
  'asyncio.wait_for': { parameters: ['fut', 'timeout'], returnsArgument: 0, timesOut: true },
  '{asyncio.{timeout,timeout_at},anyio.{fail_after,move_on_after},async_timeout.timeout}': { timesOut: true },
  'asyncio.gather': { gathers: true, combines: true, returnsArgument: 0 },
  'asyncio.{as_completed,wait}': { combines: true, returnsArgument: 0 },
  '{asyncio.{Semaphore,BoundedSemaphore},anyio.{Semaphore,CapacityLimiter}}': {
    limits: { default: 1 },
    returns: 'asyncio.Semaphore()',
  },
  '{asyncio,anyio}.Lock': { limits: { mutex: true }, returns: 'asyncio.Semaphore()' },
  'asyncio.Semaphore().acquire': { limits: {} },
  '{asyncio,anyio}.sleep': { sleeps: { argument: 0 }, givesText: true },
  'time.sleep': { blocks: 'sleep', sleeps: { argument: 0 }, givesText: true },
  '{time.{time,monotonic,perf_counter}{,_ns},datetime.datetime.{now,utcnow}}': { clock: true, givesText: true },
};
