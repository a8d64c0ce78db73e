import { h } from "vue";

export default { props: ["id"], setup: (props) => () => h("h1", `User ${props.id}`) };
