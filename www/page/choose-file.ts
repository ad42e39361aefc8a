/** The input stays out of the document, where the only one is for the job's text. */
export function chooseFile(accept: string, use: (file: File) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept });
  input.onchange = () => input.files?.[0] && use(input.files[0]);
  input.click();
}

export function checkFileSize({ size }: File, mostMb: number): void {
  if (size > mostMb * 1e6) throw new Error(`it is over this page's limit of ${mostMb} MB`);
}
