import { heading } from "views";

const show = () => document.querySelector("h1").replaceChildren(heading(location.pathname));
document.querySelector("a").addEventListener("click", (event) => {
  event.preventDefault();
  history.pushState(null, "", event.target.href);
  show();
});
addEventListener("popstate", show);
show();
