// Runs every target against the built package, and prints what became of its inputs.
import process from 'node:process';
import { inspect } from 'node:util';
import { chooser } from './mutate.mjs';
import { targetsFor } from './targets.mjs';

const FAULTS_SHOWN = 5;

const { rounds, seed, samples } = JSON.parse(process.argv[2]);
const tallies = {};
for (const [name, target] of Object.entries(targetsFor(samples))) {
  const choices = chooser(seed);
  const tally = { answered: 0, refused: 0, slowestCpuMs: 0, faults: [] };
  for (let round = 0; round < rounds; round++) {
    const [input, trial] = target(choices);
    const before = process.cpuUsage();
    try {
      tally[(await trial()) ? 'answered' : 'refused']++;
    } catch (error) {
      const shown = inspect(input, { maxStringLength: 200, depth: 1 });
      if (tally.faults.length < FAULTS_SHOWN)
        tally.faults.push({ round, input: shown, error: String(error).slice(0, 200) });
    }
    const cpuMs = Math.round(process.cpuUsage(before).user / 1000);
    tally.slowestCpuMs = Math.max(tally.slowestCpuMs, cpuMs);
  }
  tallies[name] = tally;
}
process.stdout.write(JSON.stringify(tallies));
