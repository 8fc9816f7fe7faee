// Long-term memory for OpenCode 1 and 2, in this repository. It does nothing until `scrubjay init --project` is run here.
import { existsSync } from "node:fs"

const isSetUp = existsSync(new URL("scrubjay/generated.json", import.meta.url))

/** @type {typeof import("./scrubjay/opencode1.js").server} */
const server = async (input) => (isSetUp ? (await import("./scrubjay/opencode1.js")).server(input) : {})
/** @type {typeof import("./scrubjay/opencode2.js").setup} */
const setup = async (host) => (isSetUp ? (await import("./scrubjay/opencode2.js")).setup(host) : undefined)

export default { id: "scrubjay.repository", server, setup }
