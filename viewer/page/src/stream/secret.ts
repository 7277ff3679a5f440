// The secret that the viewer prints in its address, and that the page shows with every request.
//
// It is kept in local storage, which unlike a cookie belongs to one port.

/** As in `viewer/src/secret.rs`. */
const HEADER = "x-ecotone-token";
const KEY = "token";

/** Holds the secret in a browser that refuses local storage. */
let remembered: string | undefined;

/** Takes the secret out of the address, so that the address can be shared. */
export function takeSecret(): void {
  const address = new URL(location.href);
  const secret = address.searchParams.get(KEY)?.trim();
  if (secret === undefined) return;
  address.searchParams.delete(KEY);
  history.replaceState(history.state, "", address);
  // No secret has other characters, and a header cannot hold them.
  if (!/^[!-~]+$/.test(secret)) return;
  try {
    localStorage.setItem(KEY, secret);
  } catch {
    remembered = secret;
  }
}

function storedSecret(): string | null {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

export function postToViewer(path: string, body?: BodyInit, signal?: AbortSignal): Promise<Response> {
  const headers = { [HEADER]: remembered ?? storedSecret() ?? "" };
  return fetch(path, { method: "POST", headers, body, signal });
}
