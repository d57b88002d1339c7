reason.rate_limited: تجاوز حد المعدل
reason.concurrency_limited: بلوغ حد العمليات المتزامنة
reason.capacity_exhausted: نفاد سعة الخدمة
reason.admission_unavailable: تعطّل مخزن العدادات
reason.unauthenticated: لا مفتاح صالح
reason.tenant_mismatch: مفتاح جهة أخرى
reason.tenant_suspended: الجهة موقوفة
reason.bad_request: طلب غير سليم
reason.upstream_failed: تعطّل الخدمة الخلفية
reason.upstream_timeout: تأخر الخدمة الخلفية
reason.upstream_rate_limited: رفض من الخدمة الخلفية (429)
