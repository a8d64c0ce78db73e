// The long data of the tasks, and the form that each notation writes it in.

/** For each category, about the most that is spent at once, and its merchants. */
const SHOPS = {
  Groceries: [90, "Safeway", "Costco", "Trader Joe's"],
  Dining: [45, "Starbucks", "Chipotle", "Subway"],
  Transport: [50, "Uber", "Shell", "Lyft"],
  Shopping: [80, "Amazon", "Target", "IKEA"],
  Health: [40, "CVS", "Walgreens"],
  Leisure: [30, "Netflix", "Steam", "AMC"],
};

let seed = 7;
/** A seeded whole number under `limit`. */
function below(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

export const transactions = Array.from({ length: 200 }, (_, index) => {
  const category = Object.keys(SHOPS)[below(6)];
  const [most, ...merchants] = SHOPS[category];
  return {
    date: `2026-12-${String(1 + Math.floor((index * 31) / 200)).padStart(2, "0")}`,
    merchant: merchants[below(merchants.length)],
    category,
    amount: (200 + below(most * 100)) / 100,
  };
});

const sum = (rows) => Math.round(rows.reduce((all, row) => all + row.amount * 100, 0)) / 100;
export const total = sum(transactions);
export const categories = Object.keys(SHOPS).map((name) => [
  name,
  sum(transactions.filter((row) => row.category === name)),
]);

export const diff = `@@ -1,17 +1,22 @@
 import { sleep } from "./time.js";
 
-export async function fetchJson(url) {
-  const response = await fetch(url);
-  if (!response.ok) {
-    throw new Error("request failed");
-  }
-  return response.json();
+export async function fetchJson(url, tries = 3) {
+  for (let attempt = 1; ; attempt++) {
+    const response = await fetch(url);
+    if (response.ok) {
+      return response.json();
+    }
+    if (response.status < 500 || attempt === tries) {
+      throw new Error("request failed: " + response.status);
+    }
+    await sleep(200 * 2 ** attempt);
+  }
 }
 
 export function getUser(id) {
   return fetchJson("/api/users/" + id);
 }
 
 export function getOrders(id) {
-  return fetchJson("/api/orders/" + id);
+  return fetchJson("/api/orders/" + id, 5);
 }`;

const escaped = (text) => JSON.stringify(text).slice(1, -1);
const lines = transactions.map((row) => `${Object.values(row).join("|")}\n`);
const byDate = transactions.map((_, index) => index);
const byAmount = byDate.toSorted((a, b) => transactions[b].amount - transactions[a].amount);
// Two letters that are mostly one token, so that a second order of the rows costs little.
const key = (index) => "abcdeghlmprst"[index % 13] + "abcdeghilmoprstu"[Math.floor(index / 13)];
const references = (order) => order.map((index) => `\${${key(index)}}`).join("");

/** What each `<<name>>` in a version stands for. */
export const pieces = {
  total: String(total),
  bars: escaped(
    categories.map(([name, amount]) => `${"█".repeat(Math.round(amount / 200))} ${name} $${amount}`).join("\n"),
  ),
  "keyed rows, JSON": lines.map((line, index) => `"${key(index)}":"${escaped(line)}"`).join(),
  "keyed rows": lines.map((line, index) => `${key(index)}:"${escaped(line)}"`).join(),
  "keys by date": references(byDate),
  "keys by amount": references(byAmount),
  categories: JSON.stringify(categories),
  rows: JSON.stringify(transactions.map(Object.values)),
  diff,
  "diff, escaped": escaped(diff),
};
