import { okfLimits } from '#schemas';

type Kind = keyof typeof okfLimits.request;

/** What one request may still make the server do. The daily caps count only checks that reach a model. */
export class Allowance {
  private readonly left: Record<Kind, number> = { ...okfLimits.request };

  has(kind: Kind, amount = 1): boolean {
    return this.left[kind] >= amount;
  }

  spend(kind: Kind, amount: number): void {
    this.left[kind] -= amount;
  }

  /** Spends all of it, or none. */
  take(kind: Kind, amount = 1): boolean {
    if (!this.has(kind, amount)) return false;
    this.spend(kind, amount);
    return true;
  }
}
