// What every version of a task must show at some turn. Each entry is a run of words in the outline.

import { categories, diff, total, transactions } from "./data.js";

/** An outline lists this many of a Table's rows. */
const OUTLINED_ROWS = 20;

export const shown = {
  spending: [
    `December ${total}`,
    ...categories.map((category) => category.join(" ")),
    `Date Merchant Category Amount ${transactions.slice(0, OUTLINED_ROWS).flatMap(Object.values).join(" ")}`,
  ],
  flight: [
    "From",
    "To",
    "Date",
    "Passengers",
    "Cabin",
    "Economy",
    "Business",
    "First",
    "Search",
    "Delta 07:05-10:20 $329",
    "United 09:30-12:55 $298",
    "JetBlue 12:15-15:40 $274",
    "Alaska 15:45-19:05 $312",
    "American 18:20-21:50 $259",
  ],
  shopping: [
    "Milk 3.49 Remove Bread 2.99 Remove Eggs 4.29 Remove Apples 5.25 Remove Coffee 8.99 Remove",
    "Total 25.01",
    "Add",
    "Send",
  ],
  job: [
    "Starting",
    "Fetching",
    "Installing",
    "Linting",
    "Compiling",
    "Testing",
    "Packaging",
    "Uploading",
    "Migrating",
    "Restarting",
    "Verifying",
    "Cloning acme/shop Checked out main",
    "Resolving dependencies Added 412 packages",
    "Checking 186 files No problems found",
    "Building the server Building the client",
    "Running 240 tests All tests passed",
    "Writing 9 layers Image is 84 MB",
    "Pushing to the registry Pushed shop:1.8.0",
    "Applying 2 migrations Schema is up to date",
    "Draining old instances Started 3 instances",
    "Calling the health check All instances are healthy",
    "Deployed",
  ],
  diff: ["src/api.js", diff, "Approve", "Reject"],
  tip: ["Tip 15.12", "Total 99.12", "Each 49.56"],
  gallery: ["Harbour", "Old town", "Market", "Lighthouse", "Beach", "Vineyard", "Castle", "Sunset"].map(
    (caption, index) => `/__openclaw__/canvas/photos/${index + 1}.jpg ${caption}`,
  ),
};
