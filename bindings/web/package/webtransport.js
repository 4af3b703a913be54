// Carries a session's packets to a relay and back, by WebTransport.

const RECONNECT_MILLISECONDS = 500;
// A packet that has waited this long is of no more use.
const STALE_MILLISECONDS = 500;
// Packets that may wait in each direction. A frame sends several at once, and a browser's own limit is 1.
const WAITING_PACKETS = 256;

/** @type {typeof import("./webtransport.js").connect} */
export function connect(session, { url, certificateHash, onError }) {
  if (typeof WebTransport === "undefined") {
    throw new Error("WebTransport is missing; it needs a recent browser, and a page from https or localhost");
  }
  if (certificateHash !== undefined && !/^[0-9a-f]{64}$/i.test(certificateHash)) {
    throw new Error("certificateHash must be the 64 hexadecimal digits that the relay prints");
  }
  const value = Uint8Array.from(certificateHash?.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  const open = () => new WebTransport(url, certificateHash ? { serverCertificateHashes: [{ algorithm: "sha-256", value }] } : {});
  let transport = open();
  let isClosed = false;
  /** @type {WritableStreamDefaultWriter | undefined} */
  let writer;
  session.sendPacketsTo({ send: (packet) => void writer?.write(packet).catch(() => {}) });

  async function carry() {
    transport.closed.catch(() => {});
    await transport.ready;
    /** @type {WebTransportDatagramDuplexStream & { createWritable?: () => WritableStream }} */
    const datagrams = transport.datagrams;
    datagrams.outgoingMaxAge = STALE_MILLISECONDS;
    datagrams.incomingHighWaterMark = datagrams.outgoingHighWaterMark = WAITING_PACKETS;
    writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    const reader = datagrams.readable.getReader();
    for (let read = await reader.read(); !read.done && !isClosed; read = await reader.read()) {
      session.receivePacket(read.value);
    }
  }

  (async () => {
    while (!isClosed) {
      await carry().catch((error) => isClosed || onError?.(error));
      writer = undefined;
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
      if (!isClosed) transport = open();
    }
  })();

  return {
    close() {
      isClosed = true;
      transport.close();
    },
  };
}
