refusal.request_id: معرّف الطلب
