/** Whole numbers below a limit, the same on every run. It is Park and Miller's generator. */
export function seededPicker(): (limit: number) => number {
  let state = 1;
  return (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
}
