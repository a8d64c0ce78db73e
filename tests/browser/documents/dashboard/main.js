import { total } from "./total.js";

const sales = await (await fetch("sales.json")).json();
new Chart(document.querySelector("canvas"), {
  type: "bar",
  data: { labels: Object.keys(sales), datasets: [{ data: Object.values(sales), backgroundColor: "#f00" }] },
  options: { animation: false },
});

const form = document.querySelector("form");
form.note.value = localStorage.getItem("note") ?? "";
form.oninput = () => localStorage.setItem("note", form.note.value);
const sum = await total(Object.values(sales));
form.onsubmit = (event) => {
  event.preventDefault();
  OpenClaw.sendUserAction({ name: "save", context: { note: form.note.value, sum } });
};
addEventListener("openclaw:a2ui-action-status", ({ detail }) => {
  globalThis.lastStatus = detail;
});
globalThis.ready = true;
