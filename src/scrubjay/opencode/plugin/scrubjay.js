// Long-term memory for OpenCode 1 and 2.
import { server } from "./scrubjay/opencode1.js"
import { setup } from "./scrubjay/opencode2.js"

export default { id: "scrubjay", server, setup }
