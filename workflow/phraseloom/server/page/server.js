// Requests to the server, about the system that is chosen at the top of the page.

const PATIENCE = 15; // seconds
export const RETRY = 2000; // milliseconds after a request that got no answer
export const settings = {};

export const system = () => settings.systems[document.getElementById("system").selectedIndex];
export const languages = () => ({ source: system().source.code, target: system().target.code });
export const systemName = (one = system()) => `${one.source.name} → ${one.target.name}`;

// `status` is 0 if no answer came.
const failure = (message, status) => Object.assign(new Error(message), { status });

export async function request(route, options = {}) {
  let response, text;
  try {
    response = await fetch(route, { ...options, signal: AbortSignal.timeout(1000 * PATIENCE) });
    text = await response.text();
  } catch (error) {
    const cause = error instanceof TypeError ? "does not answer" : `timed out after ${PATIENCE} seconds`;
    throw failure(`The server ${cause}. Is phraseloom serve still running? What you typed is kept.`, 0);
  }
  if (!response.headers.get("content-type")?.includes("json")) {
    throw failure(`The server answered ${response.status}.`, 0);
  }
  const answer = JSON.parse(text);
  if (!answer.error) return answer;
  throw failure(answer.error.replace(/^Invalid request: /, ""), response.status);
}

export async function post(route, fields = {}) {
  const key = document.getElementById("key").value.trim();
  if (settings.keyRequired && !key) throw failure("This server needs its key. Enter it at the top.", 400);
  const body = JSON.stringify({ ...languages(), ...fields, api_key: key });
  return request(route, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}
