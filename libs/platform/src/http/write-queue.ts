/** Where writes wait. The ledger provides it. */
export abstract class WriteQueue {
  /** Throws the 503 that a write would get now. */
  abstract refuseIfFull(): void;
}
