import { useEffect, useState } from 'react';
import { Icon } from './icon.js';

const SHOWN_MS = 5000;

let announce: ((message: string) => void) | undefined;

export const toast = (message: string) => announce?.(message);

export function Toaster() {
  const [latest, setLatest] = useState<{ message: string }>();
  useEffect(() => {
    announce = (message) => setLatest({ message });
    const timer = setTimeout(() => setLatest(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  return (
    <div className="toaster" role="status">
      {latest && (
        <p>
          <Icon name="check" /> {latest.message}
        </p>
      )}
    </div>
  );
}
