// A model that answered 429 is left alone for a while. Each process keeps its own note of this.
import type { Model } from './settings.js';

const DEFAULT_REST_MS = 60_000;
const MAX_REST_MS = 600_000;

const restingUntil = new WeakMap<Model, number>();

export function rest(model: Model, pauseMs = DEFAULT_REST_MS): void {
  restingUntil.set(model, Date.now() + Math.min(pauseMs, MAX_REST_MS));
}

export const restLeftMs = (model: Model): number =>
  Math.max(0, (restingUntil.get(model) ?? 0) - Date.now());

export const isResting = (model: Model): boolean => restLeftMs(model) > 0;
