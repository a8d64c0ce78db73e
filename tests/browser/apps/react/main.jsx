import { lazy } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, Link, RouterProvider } from "react-router";

const User = lazy(() => import("./user.jsx"));

function Home() {
  return (
    <>
      <h1>Home</h1>
      <Link to="/users/5">A user</Link>
    </>
  );
}

const router = createBrowserRouter([
  { path: "/", Component: Home },
  { path: "/users/:id", Component: User },
]);
createRoot(document.getElementById("app")).render(<RouterProvider router={router} />);
