// viem's own types are the same, but naming them would make every user of the SDK compile viem's.
export type Hex = `0x${string}`;
export type Address = Hex;
