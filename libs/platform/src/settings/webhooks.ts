export const webhookSettings = {};
