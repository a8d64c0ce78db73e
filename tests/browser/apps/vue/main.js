import { createApp, h } from "vue";
import { createRouter, createWebHistory, RouterLink, RouterView } from "vue-router";

const Home = { render: () => [h("h1", "Home"), h(RouterLink, { to: "/users/5" }, () => "A user")] };
const routes = [
  { path: "/", component: Home },
  { path: "/users/:id", component: () => import("./user.js"), props: true },
];
createApp({ render: () => h(RouterView) })
  .use(createRouter({ history: createWebHistory(import.meta.env.BASE_URL), routes }))
  .mount("#app");
