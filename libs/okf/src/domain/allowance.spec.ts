import { Allowance } from './allowance.js';

it('gives all of an amount or none, up to the limit of each kind', () => {
  const allowance = new Allowance();
  const taken = [600, 401, 400, 1].map((amount) => allowance.take('records', amount));
  expect([...taken, allowance.take('pages')]).toEqual([true, false, true, false, true]);
});
