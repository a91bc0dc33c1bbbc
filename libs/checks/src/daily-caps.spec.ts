import { nameOf } from './daily-caps.js';

it('gives all the addresses of one IPv6 subscriber one cap', () => {
  const at = (address: string) => nameOf({ actor: 'anonymous', address }, '2027-01-02');
  expect(at('2001:db8::1')).toBe(at('2001:db8::2'));
  expect(at('2001:db8::1')).not.toBe(at('2001:db8:1::1'));
  expect(at('192.0.2.1')).not.toBe(at('192.0.2.2'));
});
