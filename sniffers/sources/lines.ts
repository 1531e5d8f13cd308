import { sha256 } from "../../shared/domain/digest.js";

const CR = 13;
const LF = 10;

/** The lines of a UTF-8 file, decoded when asked for. As strings, a million of them would treble a sniffer's memory. */
export class Lines {
  /** Counts only the lines that have their end, until `takeTail` is called. */
  length = 0;
  private readonly decoder = new TextDecoder();
  private starts = new Uint32Array(1024);

  constructor(private readonly bytes: Uint8Array) {
    for (let i = 0; i < bytes.length; i++) {
      if (bytes[i] === LF || (bytes[i] === CR && bytes[i + 1] !== LF)) this.endLineAt(i + 1);
    }
  }

  /** What follows the last line end. */
  get tail(): string {
    return this.decoder.decode(this.bytes.subarray(this.starts[this.length]));
  }

  takeTail(): void {
    if (this.tail !== "") this.endLineAt(this.bytes.length);
  }

  at(index: number): string {
    return this.decoder.decode(this.bytesOf(index, index + 1));
  }

  slice(from: number, to: number): string[] {
    return from < this.length ? this.decoder.decode(this.bytesOf(from, to)).split(/\r\n?|\n/) : [];
  }

  /** The hash of the first lines. */
  digest(count: number): string {
    return sha256(this.bytesOf(0, count));
  }

  /** The bytes of some lines, without the final line end. */
  private bytesOf(from: number, to: number): Uint8Array {
    const start = this.starts[Math.min(from, this.length)] ?? 0;
    let end = this.starts[Math.min(to, this.length)] ?? 0;
    if (end > start && this.bytes[end - 1] === LF) end--;
    if (end > start && this.bytes[end - 1] === CR) end--;
    return this.bytes.subarray(start, end);
  }

  private endLineAt(offset: number): void {
    if (++this.length === this.starts.length) {
      const larger = new Uint32Array(2 * this.length);
      larger.set(this.starts);
      this.starts = larger;
    }
    this.starts[this.length] = offset;
  }
}
