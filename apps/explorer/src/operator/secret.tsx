import { Code } from '../ui/values.js';

export const Secret = ({ label, value }: { label: string; value: string | null }) => (
  <>
    <p className="notice warn">Copy it now. It is not shown again.</p>
    <Code label={label}>{value ?? ''}</Code>
  </>
);
