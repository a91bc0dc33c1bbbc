import { Injectable, type OnModuleInit } from '@nestjs/common';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { Ledger } from '#ledger';
import { Traffic } from '#platform';
import { GAUGES, Vitals } from './vitals.js';

const buckets = [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/** The histograms are this node's own. The gauges are the deployment's, and the same on every node. */
@Injectable()
export class Metrics implements OnModuleInit {
  private readonly registry = new Registry();

  constructor(
    private readonly ledger: Ledger,
    private readonly vitals: Vitals,
    private readonly traffic: Traffic,
  ) {}

  onModuleInit(): void {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 50 });
    this.registry.removeSingleMetric('nodejs_version_info');
    this.timeAppends();
    this.watchRequests();
  }

  async text(): Promise<string> {
    const readings = await this.vitals.read();
    const deployment = new Registry();
    // A gauge that could not be read is left out, since 0 would be taken for an answer.
    for (const [name, help] of Object.entries(GAUGES)) {
      const own = readings.filter((reading) => reading.name === name);
      if (!own[0]) continue;
      const labelNames = Object.keys(own[0].labels ?? {});
      const gauge = new Gauge({
        name: `counterfoil_${name}`,
        help,
        labelNames,
        registers: [deployment],
      });
      for (const { labels = {}, value } of own) gauge.set(labels, value);
    }
    return Registry.merge([deployment, this.registry]).metrics();
  }

  // A record is stamped as it is queued, so one subtraction a commit times its longest wait.
  private timeAppends(): void {
    const appends = new Histogram({
      name: 'counterfoil_append_seconds',
      help: "For each commit, from its first record's queuing until it was durable.",
      buckets,
      registers: [this.registry],
    });
    this.ledger.commits.on('commit', ([first]) => {
      if (first) appends.observe(Math.max(0, Date.now() - Date.parse(first.at)) / 1000);
    });
  }

  private watchRequests(): void {
    const registers = [this.registry];
    const reads = new Histogram({
      name: 'counterfoil_read_seconds',
      help: 'Time to answer a read.',
      labelNames: ['operation'],
      buckets,
      registers,
    });
    const problems = new Counter({
      name: 'counterfoil_problems_total',
      help: 'Requests that were refused or failed.',
      labelNames: ['operation', 'status'],
      registers,
    });
    this.traffic.on('read', (operation, seconds) => reads.observe({ operation }, seconds));
    this.traffic.on('problem', (operation, status) => problems.inc({ operation, status }));
  }
}
