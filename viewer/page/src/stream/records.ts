// Splits the body of `POST watch` into the records that `relay.rs` writes.

export const RecordKind = { message: 0, ended: 1, failed: 2 } as const;

export interface StreamRecord {
  kind: number;
  payload: Uint8Array;
}

/** A kind byte and a big-endian 32-bit length. */
const HEADER_BYTES = 5;

/** Takes chunks that may start and end anywhere, and copies each byte once. */
export class RecordSplitter {
  /** Undefined while the header is being filled. */
  private kind: number | undefined;
  private buffer = new Uint8Array(HEADER_BYTES);
  private filled = 0;

  *push(chunk: Uint8Array): Generator<StreamRecord> {
    let rest = chunk;
    for (;;) {
      const taken = rest.subarray(0, this.buffer.length - this.filled);
      this.buffer.set(taken, this.filled);
      this.filled += taken.length;
      rest = rest.subarray(taken.length);
      if (this.filled < this.buffer.length) return;

      const { kind, buffer } = this;
      this.filled = 0;
      if (kind === undefined) {
        const header = new DataView(buffer.buffer);
        this.kind = header.getUint8(0);
        this.buffer = new Uint8Array(header.getUint32(1));
      } else {
        this.kind = undefined;
        this.buffer = new Uint8Array(HEADER_BYTES);
        yield { kind, payload: buffer };
      }
    }
  }
}
