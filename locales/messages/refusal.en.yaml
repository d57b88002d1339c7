refusal.request_id: Request id
