import fc from 'fast-check';
import { COMMAND_VARIABLES, readConfig, SERVER_VARIABLES, strayVariables } from './config.js';

const KNOWN = [...SERVER_VARIABLES, ...COMMAND_VARIABLES].map(({ name }) => name);

describe('the name of a variable', () => {
  it('is refused with any one letter dropped, doubled, changed or swapped', () => {
    const slips = [
      (head, tail) => head + tail.slice(1),
      (head, tail) => head + tail[0] + tail,
      (head, tail) => `${head}Z${tail.slice(1)}`,
      (head, tail) => head + (tail[1] ?? '') + tail[0] + tail.slice(2),
    ];
    fc.assert(
      fc.property(
        fc.constantFrom(...KNOWN),
        fc.nat(),
        fc.constantFrom(...slips),
        (name, at, slip) => {
          const typo = slip(name.slice(0, at % name.length), name.slice(at % name.length));
          fc.pre(!KNOWN.includes(typo));
          expect(() => readConfig({ [typo]: '1' })).toThrow(
            `${typo} is not a setting. Did you mean`,
          );
        },
      ),
      { seed: 13, numRuns: 2000 },
    );
  });

  it.each([
    ['COUNTERFOIL_PROT', 'PORT'],
    ['COUNTERFOIL_DB_URL', 'DATABASE_URL'],
    ['COUNTERFOIL_REDIS', 'REDIS_URL'],
    ['COUNTERFOIL_DATA_DIRECTORY', 'DATA_DIR'],
    ['COUNTERFOIL_ADMIN_KEY_FILE', 'ADMIN_KEY'],
    ['COUNTERFOIL_KEY_ADMIN', 'ADMIN_KEY'],
    ['counterfoil_data_dir', 'DATA_DIR'],
    ['\ufeffCOUNTERFOIL_HOST', 'HOST'],
  ])('%j suggests %s', (name, meant) => {
    expect(() => readConfig({ [name]: '1' })).toThrow(`Did you mean COUNTERFOIL_${meant}?`);
  });

  it.each([
    ...COMMAND_VARIABLES.map(({ name }) => name),
    ...['COUNTERFOIL_TEST_PORT', 'COUNTERFOIL_SERVICE_HOST', 'COUNTERFOIL_PORT_4020_TCP_ADDR'],
    ...['DATABASE_URL', 'COUNTER_PORT'],
  ])('%s is left alone', (name) => expect(strayVariables({ [name]: '1' })).toEqual([]));

  it.each(['BIN', 'DIR', 'ROOT', 'REPO', 'CLI'])(
    '%s, like no setting, is only warned of',
    (name) => {
      expect(strayVariables({ [`COUNTERFOIL_${name}`]: '1' })).toMatchObject([{ isTypo: false }]);
    },
  );
});

describe('the value of a setting', () => {
  it.each([
    ['TRUSTED_PROXIES', 'proxy.example'],
    ['TRUSTED_PROXIES', '10.0.0.1,'],
    ['LOG_LEVEL', 'loud'],
    ['PORT', '80a'],
  ])('%s=%s is refused by name', (name, value) => {
    expect(() => readConfig({ [`COUNTERFOIL_${name}`]: value })).toThrow(
      `COUNTERFOIL_${name}: must be`,
    );
  });
});
