<script>
  import { onMount } from "svelte";
  import { page } from "$app/state";

  // The prerendered heading has no words, so that a test sees them only if the scripts run.
  let words = $state("");
  onMount(() => (words = `User ${page.params.id}`));
</script>

<h1>{words}</h1>
