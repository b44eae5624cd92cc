import packed from 'train.wasm';
import { startEngine } from '../engine.js';
import { nodeModule } from '../source.js';
import { inflateInto } from './archives.js';
import { jobs, type Jobs } from './jobs.js';
import type { JobReply, JobRequest } from './messages.js';
import { Session, type TrainFunction } from './session.js';

const port = (nodeModule?.('node:worker_threads').parentPort ?? self) as unknown as MessagePort;
const send = (reply: JobReply): void => port.postMessage(reply);

let session: Session | undefined;
const starting = startEngine<TrainFunction>(packed, {
  ifc_on_progress(fraction) {
    if (session?.progressIsDue()) session.emit({ progress: { fraction } });
  },
  ifc_inflate: (...places) => session && inflateInto(session.engine.buffer, places),
});

port.onmessage = async ({ data: { job, input } }: MessageEvent<JobRequest>) => {
  try {
    session = new Session(await starting, (event) => send({ event }));
    send({ result: jobs[job as keyof Jobs](session, input as never) });
  } catch (error) {
    const fatal = !session || error instanceof WebAssembly.RuntimeError;
    // Browsers clone only the standard kinds of error.
    send({ error: fatal ? new Error((error as Error).message) : error, fatal });
    if (fatal) return;
  }
  session?.end();
};
