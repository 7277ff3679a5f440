// Calls the world through the relay's `POST call/METHOD`.

import {
  create,
  type DescMessage,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";

import { RecordKind, RecordSplitter } from "./records";
import { postToViewer } from "./secret";

export const PROTOCOL_VERSION = 1;

/** The gRPC status codes that the page tells apart. */
export const Code = {
  cancelled: 1,
  notFound: 5,
  permissionDenied: 7,
  resourceExhausted: 8,
  failedPrecondition: 9,
  unimplemented: 12,
  internal: 13,
  unavailable: 14,
  unauthenticated: 16,
} as const;

/** A refusal, in the server's own words, or a failure to reach it. */
export class CallError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** Such as `ViewerService.method.inspect`. */
export interface Method<Input extends DescMessage, Output extends DescMessage> {
  name: string;
  input: Input;
  output: Output;
}

/** Fills in the protocol version. The promise rejects only with a `CallError`. */
export async function call<Input extends DescMessage, Output extends DescMessage>(
  method: Method<Input, Output>,
  request: MessageInitShape<Input>,
  signal?: AbortSignal,
): Promise<MessageShape<Output>> {
  const message = Object.assign(create(method.input, request), { protocolVersion: PROTOCOL_VERSION });
  const answer = await post(`call/${method.name}`, toBinary(method.input, message), signal);
  const record = [...new RecordSplitter().push(answer)].at(0);
  if (!record) throw new CallError(Code.unavailable, "the viewer process's answer was cut short");
  const { kind, payload } = record;
  if (kind === RecordKind.failed)
    throw new CallError(payload[0], new TextDecoder().decode(payload.subarray(1)));
  try {
    return fromBinary(method.output, payload);
  } catch (error) {
    throw new CallError(Code.internal, `this page cannot use what the server sent (${String(error)})`);
  }
}

/** Whether the viewer accepts this page's secret. A viewer that has been restarted has a new one. */
export async function hasSecret(): Promise<boolean> {
  return new TextDecoder().decode(await post("secret")) === "true";
}

async function post(path: string, body?: Uint8Array<ArrayBuffer>, signal?: AbortSignal): Promise<Uint8Array> {
  let status: number;
  try {
    const response = await postToViewer(path, body, signal);
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
    status = response.status;
  } catch {
    if (signal?.aborted) throw new CallError(Code.cancelled, "the call was cancelled");
    throw new CallError(Code.unavailable, "the viewer process does not answer");
  }
  throw new CallError(Code.unavailable, `the viewer process answered with HTTP status ${status}`);
}
