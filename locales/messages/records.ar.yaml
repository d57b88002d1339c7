actor.user: مستخدم لوحة التحكم
actor.token: رمز API
actor.file: ملف السياسة
actor.cli: سطر الأوامر
actor.system: فلج

audit.policy_published: نشر السياسة
audit.policy_applied: تطبيق ملف السياسة
audit.policy_restored: استعادة نسخة سابقة من السياسة
audit.draft_saved: حفظ مسودة
audit.draft_discarded: حذف مسودة
audit.draft_published: نشر مسودة
audit.tenant_created: إنشاء جهة
audit.tenant_changed: تعديل بيانات الجهة
audit.tenant_admitted: إضافة الجهة عند أول طلب لها
audit.plan_change_scheduled: جدولة تخفيض الباقة لنهاية فترة الفوترة
audit.plan_change_cancelled: إلغاء التخفيض المجدول للباقة
audit.plan_change_forced: تخفيض الباقة قبل نهاية فترة الفوترة
audit.plan_change_applied: سريان التخفيض المجدول للباقة
audit.tenant_suspended: إيقاف الجهة
audit.tenant_resumed: رفع الإيقاف
audit.key_issued: إصدار مفتاح
audit.key_imported: استيراد مفتاح
audit.test_key_issued: إصدار مفتاح اختبار
audit.test_key_imported: استيراد مفتاح اختبار
audit.key_made_test: تحويل المفتاح إلى مفتاح اختبار
audit.key_made_production: تحويل مفتاح الاختبار إلى مفتاح إنتاج
audit.key_changed: تغيير اسم المفتاح أو مستخدمه
audit.key_rotated: تدوير المفتاح
audit.key_revoked: إبطال المفتاح
audit.override_set: تعيين استثناء
audit.override_removed: إزالة استثناء
audit.override_expired: إزالة استثناء منتهٍ
audit.detail.version: النسخة
audit.detail.restores: النسخة المستعادة
audit.detail.note: ملاحظة
audit.detail.draft: المسودة
audit.detail.plan: الباقة
audit.detail.language: اللغة
audit.detail.old_name: الاسم السابق
audit.detail.old_plan: الباقة السابقة
audit.detail.old_language: اللغة السابقة
audit.detail.contact: بريد التواصل
audit.detail.old_contact: بريد التواصل السابق
audit.detail.kind: النوع
audit.detail.kind.customer: عميل
audit.detail.kind.service: خدمة داخلية
audit.detail.old_kind: النوع السابق
audit.detail.old_kind.customer: عميل
audit.detail.old_kind.service: خدمة داخلية
audit.detail.billing_day: يوم الفوترة
audit.detail.old_billing_day: يوم الفوترة السابق
audit.detail.effective: موعد السريان
audit.detail.reason: السبب
audit.detail.key: المفتاح
audit.detail.user: المستخدم
audit.detail.expires: وقت الانتهاء
audit.detail.class: فئة العمليات
audit.detail.tenant_limit: للجهة كلها
audit.detail.user_limit: لكل مستخدم
audit.detail.key_limit: لكل مفتاح

error.outcome_unknown: لم يؤكد المخزن التغيير، فقد يكون حُفظ وقد لا يكون. يُرجى التحقق قبل إعادة المحاولة، والسبب مذكور في سجل الخادم.
error.store_unreachable: خادم PostgreSQL لا يستجيب. يُرجى إعادة المحاولة عند عودته، والسبب مذكور في سجل الخادم.
error.tenant_not_found: لا توجد جهة بالمعرّف {{.Tenant}}. يُرجى التحقق من المعرّف أو البحث بالاسم.
error.tenant_exists: توجد جهة بالمعرّف {{.Tenant}} من قبل. يمكن فتحها أو اختيار معرّف آخر.
error.tenant_id: يتكوّن معرّف الجهة من حروف لاتينية وأرقام ورموز، بطول من 1 إلى {{.Max}}، دون مسافة أو شرطة مائلة أو قوس معقوف، ولا يكون شرطة وحدها. أما النص العربي فمكانه اسم الجهة.
error.user_id: يتكوّن معرّف المستخدم من حروف لاتينية وأرقام ورموز، بطول من 1 إلى {{.Max}}، دون مسافة أو شرطة مائلة أو قوس معقوف.
error.tenant_language: يجب أن تكون اللغة en أو ar، أو أن تُترك فارغة.
error.tenant_contact: يجب أن يكون بريد التواصل عنوان بريد إلكتروني واحدًا، أو أن يُترك فارغًا.
error.name_invalid: الاسم نص عادي بترميز UTF-8 لا يزيد عدد حروفه على {{.Max}}. يُرجى اختصاره أو إعادة كتابته.
error.reason_invalid: السبب أو الملاحظة نص عادي بترميز UTF-8 لا يزيد عدد حروفه على {{.Max}}. يُرجى اختصاره أو إعادة كتابته.
error.no_plans: لا توجد باقات في السياسة بعد، فلا يمكن تعيين باقة للجهة {{.Tenant}}. يُرجى إضافة الباقة إلى السياسة أو ترك الحقل فارغًا.
error.unknown_plan: "الباقة المحددة للجهة {{.Tenant}} غير موجودة في السياسة. يُرجى اختيار إحدى هذه الباقات: {{.Plans}}"
error.plan_in_use: "لا يمكن حذف الباقة {{.Plan}} ما دامت هناك جهات مشتركة فيها. يُرجى نقل هذه الجهات إلى باقة أخرى أولًا: {{.Tenants}}"
error.plan_awaited: "لا يمكن حذف الباقة {{.Plan}} ما دامت هناك جهات مجدول انتقالها إليها. يُرجى أولًا إلغاء التخفيض المجدول لهذه الجهات أو تغييره: {{.Tenants}}"
error.no_plan_change: لا يوجد تخفيض مجدول لباقة الجهة {{.Tenant}}. ربما سرى أو أُلغي من قبل.
error.billing_day: يوم الفوترة هو أحد أيام الشهر، من 1 إلى {{.Max}}. يُترك فارغًا لاعتماد الشهر الميلادي.
error.service_billing_day: الجهة {{.Tenant}} خدمة داخلية، وليست لها فترة فوترة. يُرجى حذف يوم الفوترة.
error.tenant_kind: يجب أن يكون النوع customer أو service.
error.key_not_found: لا يوجد مفتاح بهذا المعرّف. تظهر معرّفات المفاتيح في صفحة الجهة.
error.key_length: يتراوح عدد حروف المفتاح بين {{.Min}} و{{.Max}}. يُرجى لصق المفتاح كاملًا.
error.key_characters: يتكوّن المفتاح من حروف لاتينية وأرقام ورموز فقط، دون مسافات. يُرجى لصق المفتاح وحده دون كلمة Bearer.
error.key_digest: تتكوّن بصمة SHA-256 للمفتاح من 64 رقمًا ست عشريًا. يُرجى لصق البصمة وحدها.
error.key_digest_empty: هذه بصمة SHA-256 لنص فارغ. يُرجى حسابها مجددًا من المفتاح نفسه.
error.key_overlap: يجب أن تكون مدة التداخل بالأيام بين صفر و{{.MaxDays}}.
error.key_already_ended: سبق تدوير المفتاح {{.Key}} أو إبطاله. يمكن تدوير المفتاح الذي حلّ محله أو إصدار مفتاح جديد.
error.key_revoked: سبق إبطال هذا المفتاح أو تدويره لدى الجهة {{.Tenant}}، ولا يمكن استخدامه مجددًا. يُرجى إصدار مفتاح جديد.
error.key_taken: هذا المفتاح يخص الجهة {{.Owner}} أو كان يخصها. يُرجى منح الجهة {{.Tenant}} مفتاحًا خاصًا بها.
error.key_not_test: تستخدم الجهة {{.Tenant}} هذا المفتاح للإنتاج بالمعرّف {{.Key}}. يجب أن يكون مفتاح الاختبار مفتاحًا مستقلًا.
error.file_key_revoked: يضيف الملف المفتاح {{.Name}} إلى الجهة {{.Tenant}}، وقد سبق إبطاله أو تدويره. يُرجى حذفه من الملف وإصدار مفتاح جديد.
error.file_key_taken: يضيف الملف المفتاح {{.Name}} إلى الجهة {{.Tenant}}، وهو يخص الجهة {{.Owner}} أو كان يخصها. يُرجى منح كل جهة مفاتيح خاصة بها.
error.too_many_keys: بلغت الجهة {{.Tenant}} الحد الأقصى لعدد المفاتيح ({{.Max}}). يُرجى إبطال مفتاح لم يعد مستخدمًا.
error.override_empty: يجب أن يحدد الاستثناء قيمة واحدة على الأقل. وللعودة إلى حدود الباقة يُرجى إزالته.
error.override_expiry: يجب أن يكون وقت الانتهاء في المستقبل وألا يتجاوز سنة {{.Year}}. يُترك فارغًا للاستثناء الدائم.
error.override_not_found: ليس للجهة {{.Tenant}} استثناء في الفئة {{.Class}}. ربما أُزيل من قبل.
error.no_policy: لا توجد سياسة بعد. يُرجى نشر سياسة أولًا.
error.version_not_found: لا توجد نسخة من السياسة بالرقم {{.Version}}. يُرجى اختيار نسخة من سجل النسخ.
error.no_version_then: لم تكن أي سياسة قد نُشرت حتى ذلك الوقت.
error.no_earlier_version: لا توجد نسخة أقدم من السياسة للعودة إليها.
error.version_changed: النسخة السارية من السياسة هي {{.Version}}، وهذا التغيير مبني على النسخة {{.Base}}. يُرجى جلب السياسة وإعادة التغيير.
error.edit_conflict: "غيّر شخص آخر الإعدادات نفسها أثناء التحرير، فلم يُنشر شيء. يُرجى مقارنة هذه القيم بالنسخة {{.Version}}: {{.Fields}}"
error.draft_not_found: لا توجد مسودة بالرقم {{.Draft}}. ربما نُشرت أو حُذفت.
error.draft_changed: حفظ شخص آخر المسودة {{.Draft}} بعد فتحها. يُرجى مراجعتها مجددًا أو حفظ التغييرات في مسودة جديدة.
error.too_many_drafts: بلغ عدد المسودات المحفوظة حده الأقصى ({{.Max}}). يُرجى نشر إحداها أو حذفها.
error.form_repeated: "سبق إرسال هذا النموذج، فلم يُنشأ شيء جديد. يُعرض المفتاح أو الرمز أو الرابط مرة واحدة فقط، فإن لم يُنسخ يُرجى الرجوع واستبداله."
error.form_too_old: "فُتحت هذه الصفحة منذ مدة طويلة، فلم يُنشأ شيء. يُرجى الرجوع وإعادة المحاولة."
