import type { Screen } from "../lib/bindings";

export const navigation = $state<{ screen: Screen }>({ screen: "speak" });
