package queue

const maxRetries = 7
