// What OpenCode's terminal UI supplies at run time.
declare module "solid-js" {
  export function createSignal<Value>(value: Value): [() => Value, (value: Value) => void]
  export function createEffect(effect: () => void): void
  export function onCleanup(cleanup: () => void): void
}

declare module "@opentui/solid" {
  export function createElement(tag: string): object
  export function insert(parent: object, content: () => string): void
  export function setProp(node: object, name: string, value: unknown): void
}
