<script lang="ts">
  import Page from "../../components/Page.svelte";
  import { t } from "../../i18n/index.svelte";
  import Device from "./Device.svelte";
  import Dictionary from "./Dictionary.svelte";
  import General from "./General.svelte";
  import Models from "./Models.svelte";
</script>

<Page title={t.screens.settings}>
  <div class="sections">
    <div><Models /></div>
    <div><General /><Device /><Dictionary /></div>
  </div>
</Page>

<style>
  .sections {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(500px, 1fr));
    align-items: start;
    gap: 24px;
    max-width: 1400px;
  }
  .sections > div {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 24px;
  }
</style>
