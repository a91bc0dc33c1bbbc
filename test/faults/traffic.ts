import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { GrowingTree, hashLeaf, parseCheckpoint, parseProof } from '#proof';
import { Api, registerAgent } from '../support/api.js';
import type { Node } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { readLeaves } from '../support/log.js';

export const SEED = Number(process.env.FAULT_SEED ?? 20_270_101);

const WRITERS = 8;
const PAUSE_MS = 25;

/** Writers that retry until they are answered, as clients should, and that remember all they were told. */
export class Traffic {
  private readonly acknowledged: { id: string; index: number; leaf?: string }[] = [];
  private readonly checkpoints = new Set<string>();
  private readonly surprises: string[] = [];
  private writers: Promise<void>[] = [];
  private isStopping = false;

  private constructor(
    private readonly nodes: Node[],
    private readonly apiKey: string,
    private readonly agentId: string,
  ) {}

  static async start(nodes: Node[]) {
    const [rater, rated] = [await registerAgent(nodes[0]), await registerAgent(nodes[0])];
    await nodes[0].admin.write(`/v1/agents/${rater.id}/vouch`);
    const traffic = new Traffic(nodes, rater.key, rated.id);
    traffic.writers = Array.from({ length: WRITERS }, (_, writer) => traffic.write(writer));
    return traffic;
  }

  /** Resolves once more writes have been acknowledged. */
  async flows() {
    const goal = this.acknowledged.length + 30;
    await eventually(() => expect(this.acknowledged.length).toBeGreaterThan(goal), 90_000);
  }

  /** Lets each writer see its last write through. */
  async finish() {
    this.isStopping = true;
    await Promise.all(this.writers);
  }

  abandon() {
    this.nodes.length = 0;
  }

  /** Throws unless the log holds exactly what was acknowledged, and agrees with every checkpoint seen. */
  async verify() {
    expect(this.surprises).toEqual([]);
    const leaves = await readLeaves(this.nodes[0].stranger);
    const records = leaves.map((leaf) => JSON.parse(leaf));
    expect(records.findIndex(({ index }, position) => index !== position)).toBe(-1);
    expect(
      this.acknowledged.filter(
        ({ id, index, leaf }) => records[index]?.id !== id || (leaf && leaf !== leaves[index]),
      ),
    ).toEqual([]);
    expect(records.filter(({ type }) => type === 'reputation.rated')).toHaveLength(
      this.acknowledged.length,
    );

    const tree = new GrowingTree();
    const roots = [
      tree.root(),
      ...leaves.map((leaf) => (tree.append(hashLeaf(leaf)), tree.root())),
    ];
    const disagreeing = [...this.checkpoints]
      .map(parseCheckpoint)
      .filter(({ size, root }) => !roots[size] || Buffer.compare(root, roots[size]));
    expect(disagreeing).toEqual([]);
    return { acknowledged: this.acknowledged.length, checkpoints: this.checkpoints.size };
  }

  private async write(writer: number) {
    // The largest is enough for a commit to be sent behind the one before.
    const sizes = fc.sample(fc.constantFrom(1, 1, 1, 1, 2, 9, 70), {
      seed: SEED + writer,
      numRuns: 1000,
    });
    for (let turn = 0; !this.isStopping && this.nodes.length > 0; turn++) {
      const event = { agentId: this.agentId, rating: turn % 101 };
      const size = sizes[turn % sizes.length];
      const [path, body] =
        size === 1 ? ['', event] : ['/batch', { events: Array(size).fill(event) }];
      const answer = await this.insist(writer + turn, `/v1/reputation-events${path}`, body);
      if (answer)
        this.checkpoints.add(answer.checkpoint ?? parseProof(answer.receipt.proof).checkpoint);
      if (answer) this.acknowledged.push(...(answer.receipt ? [answer.receipt] : answer.data));
      await sleep(PAUSE_MS);
    }
  }

  private async insist(firstNode: number, path: string, body: object) {
    const headers = { 'idempotency-key': randomUUID() };
    for (let attempt = firstNode; this.nodes.length > 0; attempt++) {
      const answer = await new Api(this.nodes[attempt % this.nodes.length], this.apiKey)
        .post(path, body, headers)
        .catch(() => undefined);
      if (answer?.status === 201) return answer.body;
      if (answer && !(answer.status === 503 && answer.headers.has('retry-after')))
        this.surprises.push(answer.text);
      await sleep(2 * PAUSE_MS);
    }
  }
}
