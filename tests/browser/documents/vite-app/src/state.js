export const state = { clicks: 0 };
