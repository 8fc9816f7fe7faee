// toolRedirectRules.
import { canonical } from "./calls.js"

/**
 * @typedef {import("./policy.js").Rule} Rule
 * @typedef {import("./calls.js").Call} Call
 */

/** What each version calls the tools that have two names. */
const OWN_NAMES = { 1: { shell: "bash", subagent: "task" }, 2: { shell: "shell", subagent: "subagent" } }

/**
 * What to tell the model in place of running the call, if a rule stops it.
 * @param {Rule[]} rules
 * @param {Call} call
 * @param {1 | 2} host
 */
export function refusal(rules, call, host) {
  const rule = rules.find((rule) => isFor(rule, call) && !faultIn(rule) && matches(rule, call))
  if (!rule) return
  /** @type {Record<string, string>} */
  const names = OWN_NAMES[host]
  const next = rule.to ? `Use the ${names[canonical(rule.to)] ?? rule.to} tool instead.` : "Do not work around it."
  const why = `Not run: the user's ${rule.name} in toolRedirectRules stops this call.`
  return [why, rule.message, next].filter(Boolean).join(" ")
}

/** Python has checked the pattern, but by its own syntax. */
export function faultIn(/** @type {Rule} */ rule) {
  try {
    pattern(rule)
  } catch (error) {
    return `toolRedirectRules: ${rule.name} is ignored. ${error}. The other rules hold.`
  }
}

function pattern(/** @type {Rule} */ { match = "" }) {
  return match.startsWith("(?i)") ? new RegExp(match.slice(4), "im") : new RegExp(match, "m")
}

/**
 * @param {Rule} rule
 * @param {Call} call
 */
function isFor(rule, { name, tool }) {
  const wanted = new RegExp(`^${canonical(rule.tool).replaceAll(".", "\\.").replaceAll("*", ".*")}$`)
  // Some models are given `patch` in place of both `edit` and `write`.
  return [tool, name.toLowerCase(), ...(tool === "patch" ? ["edit", "write"] : [])].some((each) => wanted.test(each))
}

/**
 * @param {Rule} rule
 * @param {Call} call
 */
function matches(rule, { given, files }) {
  // A description is the model's remark, and "not npm" there must not count as npm.
  const { description, ...others } = given
  const wanted = pattern(rule)
  return !rule.match || [...texts(others), ...files].some((text) => wanted.test(text))
}

/** @returns {string[]} */
function texts(/** @type {unknown} */ value) {
  if (value === null || value === undefined) return []
  return typeof value === "object" ? Object.values(value).flatMap(texts) : [String(value)]
}
