<script>
  import { onMount } from "svelte";

  // The prerendered heading has no words, so that a test sees them only if the scripts run.
  let words = $state("");
  onMount(() => (words = "Home"));
</script>

<h1>{words}</h1>
<a href="/users/5">A user</a>
