import { user } from "lib/user.js";

export const heading = (path) => (path === "/" ? "Home" : user(path.split("/").pop()));
