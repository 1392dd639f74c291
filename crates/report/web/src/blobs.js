// The page's data: gzip streams in base64, each unpacked only when it is needed.

import { byId } from "./dom.js";

/** @typedef {number | "index"} BlobName */

/** @param {BlobName} name */
function unpack(name) {
  const text = atob(byId(`blob-${name}`).textContent);
  const packed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) packed[index] = text.charCodeAt(index);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** @param {BlobName} name */
export const blobBytes = async (name) => new Uint8Array(await unpack(name).arrayBuffer());

/** @param {BlobName} name */
export const blobText = (name) => unpack(name).text();

/** @type {(name: BlobName) => Promise<unknown>} */
export const blobJson = (name) => unpack(name).json();
