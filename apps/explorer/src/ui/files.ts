const readAs = (how: 'readAsText' | 'readAsDataURL', file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader[how](file);
  });

/** Unlike File.text(), it follows a byte order mark, and PowerShell saves UTF-16. */
export const textOf = (file: File) => readAs('readAsText', file);

export const base64Of = async (file: File) =>
  (await readAs('readAsDataURL', file)).replace(/^data:(.*,)?/, '');

/** A body may hold 8 MiB, and base64 takes four bytes for three. */
const MAX_UPLOAD_BYTES = 6 * 2 ** 20;

export function assertFitsInRequest(files: File[]): void {
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_UPLOAD_BYTES)
    throw new Error('That is past the limit of 6 MiB of files in one request.');
}
