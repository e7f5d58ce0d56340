import { mount } from "svelte";
import App from "./App.svelte";
import { preferences } from "./state/preferences.svelte";
import "./styles/theme.css";
import "./styles/controls.css";

// The first paint already has the right theme, language and text.
void preferences.load().then(() => mount(App, { target: document.body }));
