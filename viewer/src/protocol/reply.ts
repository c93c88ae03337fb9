export interface Reply<Members> {
  members: Members & { error?: string; stale?: boolean };
  binary: Uint8Array<ArrayBuffer>;
}

/** A reply is a 32-bit length, that much JSON, and binary data. The data is copied, so that it is aligned. */
export function splitReply<Members>(bytes: Uint8Array): Reply<Members> {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const members = JSON.parse(new TextDecoder().decode(bytes.subarray(4, end))) as Reply<Members>['members'];
  return { members, binary: new Uint8Array(bytes.subarray(end)) };
}
