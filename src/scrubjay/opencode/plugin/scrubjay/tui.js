// OpenCode 2 finds this file by its name, and runs it in each terminal window, apart from the rest of the plugin.
import { RPC, oncePerOutage } from "./outage.js"

/**
 * @typedef {{data: import("./outage.js").Notice, location?: {directory: string}}} OutageEvent
 * @typedef {object} Window
 * @property {{directory: string}} [location]
 * @property {{on(type: string, heard: (event: OutageEvent) => void): () => void, location: {default(): {directory: string}}}} data
 * @property {{toast: {show(toast: import("./outage.js").Toast): void}}} ui
 */

/** @param {Window} window */
function setup(window) {
  const tell = oncePerOutage((toast) => window.ui.toast.show(toast))
  return window.data.on(`rpc.${RPC.id}.outage`, ({ data, location }) => {
    // Every project's copy of the plugin reports the same outage, and events reach every window.
    if (location?.directory === (window.location ?? window.data.location.default()).directory) tell(data)
  })
}

export default { id: "scrubjay.tui", setup }
