import { useParams } from "react-router";

export default function User() {
  return <h1>User {useParams().id}</h1>;
}
