export const user = (id) => `User ${id}`;
