// The process in which a job that could be costly runs. Its argument is the module that exports `jobs`.

import { Worker } from 'node:worker_threads';
import { perform, type Job, type Jobs, type Reply } from './job.js';

const watchdog = new Worker(new URL('watchdog.js', import.meta.url), { workerData: process.ppid });
watchdog.unref();

const loaded = import(String(process.argv[2])) as Promise<{ jobs: Jobs }>;

async function run(job: Job): Promise<void> {
  const { jobs } = await loaded;
  watchdog.postMessage(job.cpuLimitMs);
  const answer = await perform(jobs, job);
  watchdog.postMessage(null);
  process.send?.({ answer, memoryBytes: process.memoryUsage.rss() } satisfies Reply);
}

process.on('message', (job: Job) => void run(job));
