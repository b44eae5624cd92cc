import { nodeModule } from './source.js';
import type { Jobs } from './worker/jobs.js';
import type { JobEvent, JobReply, JobRequest } from './worker/messages.js';

// WebAssembly memory never shrinks, so a worker that rests is ended.
const IDLE_MILLISECONDS = 10_000;

let workerUrl: string | URL | undefined;

/** Says where `ifc-surrogate/worker` is served, for bundlers that do not carry it along. */
export function setWorkerUrl(url: string | URL): void {
  workerUrl = url;
}

interface Thread {
  post(request: JobRequest): void;
  end(): void;
  /** In Node, only a busy worker keeps the process alive. */
  setBusy?(busy: boolean): void;
  onReply?: (reply: JobReply) => void;
  idleTimer?: ReturnType<typeof setTimeout>;
}

function startThread(): Thread {
  const url = workerUrl ?? new URL('./worker.js', import.meta.url);
  const crash = (detail = 'it could not be loaded'): void => {
    const cure =
      'If it is not served there, pass the URL of ifc-surrogate/worker to setWorkerUrl; ' +
      'under Vite 7 or earlier, add ifc-surrogate to optimizeDeps.exclude';
    const error = new Error(`The worker ${url} failed: ${detail}. ${cure}`);
    error.name = 'WorkerError';
    thread.onReply?.({ error, fatal: true });
  };
  let thread: Thread;

  const threads = typeof Worker === 'undefined' ? nodeModule?.('node:worker_threads') : undefined;
  if (threads) {
    const worker = new threads.Worker(url, { execArgv: [] });
    thread = {
      post: (request) => worker.postMessage(request),
      end: () => void worker.terminate(),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    };
    worker.on('message', (reply: JobReply) => thread.onReply?.(reply));
    worker.on('error', (error) => crash(error.message));
    return thread;
  }

  // A worker's script must come from the page's origin, but may import one from another.
  const { origin, href } = new URL(url, location.href);
  const relay = new Blob([`import ${JSON.stringify(href)}`], { type: 'text/javascript' });
  const script = origin === location.origin ? href : URL.createObjectURL(relay);
  const worker = new Worker(script, { type: 'module' });
  thread = {
    post: (request) => worker.postMessage(request),
    end() {
      worker.terminate();
      if (script !== href) URL.revokeObjectURL(script);
    },
  };
  worker.onmessage = ({ data }: MessageEvent<JobReply>) => thread.onReply?.(data);
  worker.onerror = (event) => {
    event.preventDefault();
    crash(event.message);
  };
  return thread;
}

const idle = new Set<Thread>();
const waiting = new Set<() => void>();
let busy = 0;

/** Jobs past one per core wait their turn. At least two run, so that a fit holds up no solve. */
function takeTurn(signal?: AbortSignal): Promise<void> | void {
  const cores = globalThis.navigator?.hardwareConcurrency ?? nodeModule?.('node:os').cpus().length;
  if (busy < Math.max(2, cores ?? 0)) return void busy++;
  return new Promise((resolve, reject) => {
    const leave = (): void => {
      waiting.delete(start);
      reject(signal?.reason);
    };
    const start = (): void => {
      waiting.delete(start);
      signal?.removeEventListener('abort', leave);
      busy++;
      resolve();
    };
    waiting.add(start);
    signal?.addEventListener('abort', leave, { once: true });
  });
}

function endTurn(): void {
  busy--;
  const [next] = waiting;
  next?.();
}

function takeThread(): Thread {
  const [thread = startThread()] = idle;
  idle.delete(thread);
  clearTimeout(thread.idleTimer);
  thread.setBusy?.(true);
  return thread;
}

function restThread(thread: Thread): void {
  idle.add(thread);
  thread.setBusy?.(false);
  thread.idleTimer = setTimeout(() => {
    idle.delete(thread);
    thread.end();
  }, IDLE_MILLISECONDS);
  thread.idleTimer.unref?.();
}

export interface JobOptions {
  signal?: AbortSignal;
  /** Events arrive in order, each after the last is handled, and all before the result. */
  onEvent?: (event: JobEvent) => void | Promise<void>;
}

/** Runs a job in a worker. Aborting it, or an exception from `onEvent`, ends that worker. */
export async function runJob<Name extends keyof Jobs>(
  job: Name,
  input: Parameters<Jobs[Name]>[1],
  { signal, onEvent }: JobOptions = {},
): Promise<ReturnType<Jobs[Name]>> {
  signal?.throwIfAborted();
  await takeTurn(signal);
  let thread: Thread | undefined;
  let reusable = false;
  let onAbort = (): void => {};
  try {
    signal?.throwIfAborted();
    const worker = (thread = takeThread());
    return await new Promise((resolve, reject) => {
      const handle = (reply: JobReply): void | Promise<void> => {
        signal?.throwIfAborted();
        if ('event' in reply) return onEvent?.(reply.event);
        reusable = !reply.fatal;
        if ('error' in reply) throw reply.error;
        resolve(reply.result as ReturnType<Jobs[Name]>);
      };
      let handled = Promise.resolve();
      worker.onReply = (reply) => void (handled = handled.then(() => handle(reply))).catch(reject);
      onAbort = () => reject(signal?.reason);
      signal?.addEventListener('abort', onAbort);
      worker.post({ job, input });
    });
  } finally {
    signal?.removeEventListener('abort', onAbort);
    if (thread) {
      thread.onReply = undefined;
      if (reusable) restThread(thread);
      else thread.end();
    }
    endTurn();
  }
}
